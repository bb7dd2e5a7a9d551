// How much of each branch applies: the twin of `Kernels::gate`. One invocation serves a sample.

@group(0) @binding(1) var<storage, read> tracked: array<f32>;
@group(0) @binding(2) var<storage, read> logits: array<f32>;
// Holds a branch's log-probability until its choice is reached, and its gate afterwards.
@group(0) @binding(3) var<storage, read_write> gates: array<f32>;

// `Evidence` and `Junction`
const DENSITY = 0u;
const HEAD = 2u;
const INDEPENDENT = 1u;
const NOT = 2u;

fn probability(logarithm: f32) -> f32 {
    return exp(clamp(logarithm, -60.0, 0.0));
}

fn complement(logarithm: f32) -> f32 {
    let max_probability = guide.numbers[0];
    return 1.0 - min(probability(logarithm), max_probability);
}

fn evidence(term: Entry, density: f32, picture: u32) -> f32 {
    if term.kind == DENSITY { return term.say * density; }
    var logarithm = min(density + term.log_prior, 0.0);
    if term.kind == HEAD {
        let logit = logits[4 * (picture * guide.rows + term.first)];
        logarithm = min(logit, 0.0) - log(1.0 + probability(-abs(logit)));
    }
    return abs(term.say) * select(logarithm, log(complement(logarithm)), term.say < 0.0);
}

// Turns the branches' log-probabilities into their shares, and returns the choice's log-probability.
fn join(junction: u32, start: u32, end: u32) -> f32 {
    if junction == NOT {
        let max_odds = guide.numbers[1];
        let against = complement(gates[start]);
        gates[start] = -min(probability(gates[start]) / against, max_odds);
        return log(against);
    }
    var peak = gates[start];
    for (var branch = start; branch < end; branch++) { peak = max(peak, gates[branch]); }
    var total = 0.0;
    var none = 1.0;
    for (var branch = start; branch < end; branch++) {
        let relative = probability(gates[branch] - peak);
        let against = select(1.0, complement(gates[branch]), junction == INDEPENDENT);
        total += relative * none;
        none *= against;
        gates[branch] = relative / against;
    }
    for (var branch = start; branch < end; branch++) { gates[branch] *= none / total; }
    return peak + log(total);
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x > 0 { return; }
    let root = id.y * guide.branches;
    let choices_end = guide.terms + guide.choices;
    for (var branch = 0u; branch < guide.branches; branch++) {
        gates[root + branch] = guide.entries[choices_end + branch].log_prior;
    }
    for (var index = 0u; index < guide.terms; index++) {
        let term = guide.entries[index];
        if term.branch > 0 { gates[root + term.branch] += evidence(term, tracked[id.y * guide.terms + index], id.y); }
    }

    for (var index = choices_end; index > guide.terms; index--) {
        let choice = guide.entries[index - 1];
        let logarithm = join(choice.kind, root + choice.first, root + choice.second);
        gates[root + choice.branch] += choice.say * logarithm;
    }

    gates[root] = 1.0;
    for (var index = guide.terms; index < choices_end; index++) {
        let choice = guide.entries[index];
        let above = choice.weight * gates[root + choice.branch];
        for (var branch = choice.first; branch < choice.second; branch++) { gates[root + branch] *= above; }
    }
}

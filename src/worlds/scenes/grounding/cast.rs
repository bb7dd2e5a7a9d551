//! Which objects a set of demands is about.

use super::goals::Demand;
use super::grid::{Area, Spot, distance, steps};
use super::stage::{Budget, GroundingError, Stage};
use crate::concept::Point;
use crate::sorting::sort_by_key;
use crate::worlds::scenes::description::Description;
use crate::worlds::scenes::statement::{Named, Place};

/// Two points this close are one place, so descriptions there that could be of one object are.
const SAME_PLACE: i32 = steps(0.02);
/// An object serves in two boxes only if they share this much, or all of one of them.
const SHARED_ROOM: i32 = steps(0.12);

#[derive(Clone, PartialEq)]
pub struct Object {
    /// All that is said of it.
    pub description: Description,
    /// Each description that it was called by.
    called: Vec<Description>,
    /// Those under which it is in a relation.
    bound: Vec<Description>,
    /// Where the user placed it, if they did.
    pub position: Option<Point>,
    /// The boxes that it is in, met together.
    pub area: Area,
    /// The largest of the demands that name it.
    pub weight: f32,
    /// Names its random streams. It depends neither on positions nor on objects of other descriptions.
    pub name: usize,
}

impl Object {
    pub fn spot(&self) -> Option<Spot> {
        self.position.map(|position| position.map(steps))
    }

    /// Where its centre may be.
    pub fn room(&self, stage: &Stage) -> Area {
        self.spot().map_or(self.area.meet(Area::square(stage.range)), |spot| Area::around(spot, 0))
    }

    /// Whether it fits the description and is in the area, whatever else is decided.
    pub fn is_surely(&self, (description, area): (Description, Area), stage: &Stage) -> bool {
        self.description.implies(description) && area.contains(self.room(stage))
    }

    /// The object, once it is also the named one; `None` if it cannot be.
    fn playing(&self, named: &Named, demand: &Demand, stage: &Stage) -> Option<Self> {
        let mut object = self.clone();
        object.description = self.description.meet(named.description)?;
        object.called.extend((!self.called.contains(&named.description)).then_some(named.description));
        object.bound.extend(demand.binds().then_some(named.description));
        object.weight = self.weight.max(demand.weight);
        object.area = self.area.meet(demand.area_of(named));
        if let Place::At(point) = named.place {
            let at = *object.position.get_or_insert(point);
            (distance(at.map(steps), point.map(steps)) <= SAME_PLACE).then_some(())?;
        }
        let room = object.room(stage);
        (if object.position.is_some() { object.area.contains(room) } else { room.has_inside() }).then_some(object)
    }
}

#[derive(Clone)]
pub struct Cast {
    pub objects: Vec<Object>,
    /// For each demand that must hold, the object that plays each of its named ones.
    pub roles: Vec<Vec<usize>>,
}

pub type Visit<'a, T> = dyn FnMut(Cast, &mut Budget) -> Result<Option<T>, GroundingError> + 'a;

/// The first thing that `visit` makes of a cast.
///
/// The same description is the same object, unless it cannot be: at both ends of a relation, in a count, at two
/// positions, or in two boxes that hardly meet. Different descriptions are different objects, unless they are at one
/// place, or a count leaves no room for both.
pub fn search<T>(
    demands: &[Demand],
    stage: &Stage,
    budget: &mut Budget,
    visit: &mut Visit<T>,
) -> Result<Option<T>, GroundingError> {
    // What limits the number of objects goes first, and then what pins them down, so that the rest can speak of those.
    let turn = |demand: &Demand| {
        let is_placed = demand.statement.objects.iter().any(|named| matches!(named.place, Place::At(_)));
        (!demand.statement.only, demand.limits.iter().map(|limit| limit.0.parts()).min().unwrap_or(3), !is_placed)
    };
    let mut order: Vec<_> = (0..demands.len()).filter(|&index| demands[index].is_wanted()).collect();
    sort_by_key(&mut order, |&index| turn(&demands[index]));
    let may_merge = order.iter().any(|&index| !demands[index].limits.is_empty());
    let cast = Cast { objects: Vec::new(), roles: vec![Vec::new(); demands.len()] };
    Search { demands, order, may_merge, stage, visit }.extend(cast, 0, budget)
}

struct Search<'a, 'b, T> {
    demands: &'a [Demand],
    order: Vec<usize>,
    may_merge: bool,
    stage: &'a Stage,
    visit: &'a mut Visit<'b, T>,
}

impl<T> Search<'_, '_, T> {
    /// Gives roles from the demand at `turn` on. It recurses only where there is a choice.
    fn extend(&mut self, mut cast: Cast, mut turn: usize, budget: &mut Budget) -> Result<Option<T>, GroundingError> {
        while let Some(&number) = self.order.get(turn) {
            if cast.roles[number].len() == self.demands[number].statement.objects.len() {
                turn += 1;
                continue;
            }
            budget.spend(100 + 40 * cast.objects.len())?;
            let mut players = self.players(&cast, turn);
            let Some(last) = players.pop() else { return Ok(None) };
            for player in players {
                budget.spend(50 * (cast.objects.len() + cast.roles.len()))?;
                let mut trial = cast.clone();
                trial.give(number, player);
                if let Some(found) = self.extend(trial, turn, budget)? {
                    return Ok(Some(found));
                }
            }
            cast.give(number, last);
        }
        // A count that must fail needs one object more, where there are exactly that many.
        for demand in self.demands.iter().filter(|demand| !demand.is_wanted() && !demand.limits.is_empty()) {
            let surely = cast.objects.iter().filter(|object| object.is_surely(demand.limits[0], self.stage));
            if surely.count() == demand.statement.objects.len() {
                let Some(extra) = self.newcomer(&cast, &demand.statement.objects[0], demand) else { return Ok(None) };
                cast.objects.push(Object { weight: 1.0, ..extra });
            }
        }
        (self.visit)(cast, budget)
    }

    /// Who could play a demand's next named object, the best first: each with its index, and as it would then be.
    fn players(&self, cast: &Cast, turn: usize) -> Vec<(usize, Object)> {
        let (demand, given) = (&self.demands[self.order[turn]], &cast.roles[self.order[turn]]);
        let (statement, stage) = (&demand.statement, self.stage);
        let named = &statement.objects[given.len()];
        // Twins that no tie tells apart are tried in one order only.
        let is_twin = statement.ties.is_empty() && statement.objects[..given.len()].last() == Some(named);
        let free =
            (if is_twin { given[given.len() - 1] + 1 } else { 0 }..cast.objects.len()).filter(|it| !given.contains(it));
        let able = free.filter_map(|index| Some((index, cast.objects[index].playing(named, demand, stage)?)));
        let is_bound = |object: &Object| object.bound.contains(&named.description);
        if let Some(bound) = cast.objects.iter().position(is_bound).filter(|_| demand.binds()) {
            return able.filter(|(index, _)| *index == bound).collect();
        }
        let is_the_same = |(index, after): &(usize, Object)| {
            let (before, room) = (&cast.objects[*index], after.room(stage));
            let wanted = demand.area_of(named).meet(Area::square(stage.range));
            let has_room =
                |axis| room.extent(axis) >= SHARED_ROOM.min(wanted.extent(axis)).min(before.room(stage).extent(axis));
            let is_at_its_place = matches!(named.place, Place::At(_)) && before.position.is_some();
            let is_called_so = before.called.contains(&named.description);
            is_at_its_place || (is_called_so && (after.position.is_some() || (has_room(0) && has_room(1))))
        };
        let (mut players, others): (Vec<_>, Vec<_>) = able.partition(is_the_same);
        // In `cube left of cube`, a cube that is already there may be either end.
        let later = &statement.objects[given.len() + 1..];
        if players.is_empty() || (!statement.ties.is_empty() && later.contains(named)) {
            let limits = || self.order[..turn].iter().flat_map(|&earlier| &self.demands[earlier].limits);
            let is_allowed = |object: &Object| !limits().any(|&limit| object.is_surely(limit, stage));
            let newcomer = self.newcomer(cast, named, demand).filter(is_allowed);
            players.extend(newcomer.map(|object| (cast.objects.len(), object)));
        }
        players.extend(others.into_iter().filter(|_| self.may_merge));
        players
    }

    fn newcomer(&self, cast: &Cast, named: &Named, demand: &Demand) -> Option<Object> {
        let description = named.description;
        let twins = cast.objects.iter().filter(|object| object.called[0] == description).count();
        let [colour, shape] = [description.colour, description.shape].map(|part| part.map_or(0, |index| index + 1));
        let name = (twins * (self.stage.colours + 1) + colour) * (self.stage.shapes + 1) + shape;
        let blank = Object {
            description,
            called: Vec::new(),
            bound: Vec::new(),
            position: None,
            area: Area::PICTURE,
            weight: 0.0,
            name,
        };
        blank.playing(named, demand, self.stage)
    }
}

impl Cast {
    fn give(&mut self, demand: usize, (index, object): (usize, Object)) {
        self.roles[demand].push(index);
        match self.objects.get_mut(index) {
            Some(before) => *before = object,
            None => self.objects.push(object),
        }
    }
}

// Takes cubecl's kernel compiler out of the WebGPU module, where it is half of the code. Conjoin gives cubecl finished
// WGSL, so nothing is ever compiled, but the compiler's parts register themselves at start-up and the linker keeps them.
import binaryen from 'binaryen';

/**
 * The modules whose traits parse, check, print, optimise or lower a kernel's code. cubecl does declare an empty function
 * for each of our shaders, which takes `SymbolOpInterface`.
 */
const TRAITS = [
  'combine::parser',
  'pliron::(parsable|printable|opts|pass|utils::apfloat|common_traits::Verify)',
  'cubecl_(ir::interfaces::(?!control_flow::SymbolOpInterface)|opt|core::post_processing|wgpu::compiler::wgsl)',
];
const ENTRIES = [
  new RegExp(`^<[^>]* as (${TRAITS.join('|')})`),
  /^<?(pliron|cubecl_ir)::.*::(verify|verify_interfaces|__all_verifiers|print|disp)$/,
];

/** A function's name without the crates' hashes, and without generic arguments, which may name any trait. */
function plainName(name: string): string {
  let plain = name.replaceAll(/\[[0-9a-f]+\]|->/g, '');
  for (let before; plain !== before;) [before, plain] = [plain, plain.replaceAll(/(?<=.)(::)?<[^<>]*>/g, '')];
  return plain;
}

/** The part of binaryen's API that its types leave out. */
const { Function: functions } = binaryen as unknown as {
  Function: {
    getName(func: binaryen.FunctionRef): string;
    getNumVars(func: binaryen.FunctionRef): number;
    setBody(func: binaryen.FunctionRef, body: binaryen.ExpressionRef): void;
  };
};

/** Makes the compiler's entry points trap, so that wasm-opt can remove what they called. `wasm` must have its names. */
export function pruneCompiler(wasm: Uint8Array): Uint8Array {
  const module = binaryen.readBinary(wasm);
  const unmet = new Set(ENTRIES);
  for (let index = 0; index < module.getNumFunctions(); index++) {
    const func = module.getFunctionByIndex(index);
    const name = plainName(functions.getName(func));
    // LLVM merges identical functions under one name, so a trivial one may be serving other code too.
    const entries = functions.getNumVars(func) > 0 ? ENTRIES.filter((entry) => entry.test(name)) : [];
    if (entries.length > 0) functions.setBody(func, module.unreachable());
    entries.forEach((entry) => unmet.delete(entry));
  }
  if (unmet.size > 0) throw new Error(`no function of the WebGPU module is named like ${[...unmet].join(' or ')}`);
  return module.emitBinary();
}

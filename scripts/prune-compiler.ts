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
  new RegExp(`^(<.* as |[\\w:]+<impl )(${TRAITS.join('|')})`),
  /^(pliron|cubecl_ir)::.*::(verify|verify_interfaces|__all_verifiers|print|disp)::h/,
  /WgslCompiler as .*::compile::h/,
];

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
  for (let index = 0; index < module.getNumFunctions(); index++) {
    const func = module.getFunctionByIndex(index);
    const name = functions.getName(func);
    // LLVM merges identical functions under one name, so a trivial one may be serving other code too.
    if (functions.getNumVars(func) > 0 && ENTRIES.some((entry) => entry.test(name))) {
      functions.setBody(func, module.unreachable());
    }
  }
  return module.emitBinary();
}

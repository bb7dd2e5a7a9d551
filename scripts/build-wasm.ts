// Builds the named modules of pkg/ (by default the shipped ones). It installs what it needs besides rustup and Node.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

import { pruneCompiler } from './prune-compiler.ts';
import { ROOT } from './site/paths.ts';

const TARGET = 'wasm32-unknown-unknown';
const SCRIPTS = ['scripts/build-wasm.ts', 'scripts/prune-compiler.ts'];
/** What every module depends on, besides the sources that the compiler reads. */
const SETUP = ['Cargo.toml', 'Cargo.lock', '.cargo/config.toml', 'rust-toolchain.toml', ...SCRIPTS];

/**
 * The kernels need level 3's unrolling, and say themselves what must be inlined. The rest needs only to be small.
 * Strength reduction (LSR) forgets that a pointer cannot wrap, and each load's offset then costs an instruction.
 */
const CPU_FLAGS = ['inline-threshold=15', 'inlinehint-threshold=60', 'unroll-runtime=false', 'disable-lsr'].map(
  (flag) => `-Cllvm-args=-${flag}`,
);

interface Module {
  name: string;
  feature: string;
  /** The level for LTO and for wasm-opt. The check module is never shipped, so it gets neither. */
  optimisation?: '3' | 'z';
  flags?: string[];
}

const MODULES: Module[] = [
  { name: 'cpu', feature: 'cpu', optimisation: '3', flags: [...CPU_FLAGS, '-Ctarget-feature=+relaxed-simd'] },
  { name: 'cpu-plain', feature: 'cpu', optimisation: '3', flags: CPU_FLAGS },
  { name: 'webgpu', feature: 'gpu', optimisation: 'z' },
  { name: 'checks', feature: 'checks' },
];

function run(command: string, ...args: string[]): void {
  execFileSync(command, args, { cwd: ROOT, stdio: 'inherit' });
}

function ask(command: string, ...args: string[]): string {
  return execFileSync(command, args, { cwd: ROOT, encoding: 'utf8' }).trim();
}

/** The command must be of the very version that Cargo.lock has of the library. */
function installBindgen(targetDirectory: string): string {
  const version = ask('cargo', 'pkgid', 'wasm-bindgen').replace(/.*@/, '');
  const root = join(targetDirectory, `wasm-bindgen-${version}`);
  if (!existsSync(join(root, '.crates.toml')) || !existsSync(join(root, 'bin'))) {
    run(
      'cargo',
      'install',
      'wasm-bindgen-cli',
      '--version',
      version,
      '--bin',
      'wasm-bindgen',
      '--debug',
      '--root',
      root,
    );
  }
  return join(root, 'bin', 'wasm-bindgen');
}

/** All modules compile to one file name, so Cargo cannot tell which of them are up to date. Each keeps this instead. */
interface Stamp {
  sources: string[];
  hash: string;
}

function stampOf(sources: string[]): Stamp {
  const hash = createHash('sha256');
  for (const path of [...SETUP, ...sources].map((source) => resolve(ROOT, source))) {
    hash.update(existsSync(path) ? readFileSync(path) : 'absent');
  }
  return { sources, hash: hash.digest('hex') };
}

function isFresh(stampFile: string): boolean {
  if (!existsSync(stampFile)) return false;
  const { sources, hash } = JSON.parse(readFileSync(stampFile, 'utf8')) as Stamp;
  return stampOf(sources).hash === hash;
}

/** Cargo lists what the compiler read, shaders too, as a rule for `make`. */
function sourcesOf(compiled: string): string[] {
  const rule = readFileSync(compiled.replace(/\.wasm$/, '.d'), 'utf8').trim();
  const [, ...paths] = rule.split(/(?<!\\)\s+/);
  return paths.map((path) => relative(ROOT, path.replaceAll('\\ ', ' ')));
}

function build({ name, feature, optimisation, flags = [] }: Module): void {
  const folder = join(ROOT, 'pkg', name);
  const stampFile = join(folder, '.sources.json');
  if (isFresh(stampFile)) return;

  run('rustup', '--quiet', 'target', 'add', TARGET);
  const metadata = ask('cargo', 'metadata', '--no-deps', '--format-version', '1');
  const targetDirectory = (JSON.parse(metadata) as { target_directory: string }).target_directory;
  const bindgen = installBindgen(targetDirectory);
  const level = optimisation === undefined ? [] : ['-Clto=fat', '-Ccodegen-units=1', `-Copt-level=${optimisation}`];
  const selection = ['--lib', '--crate-type', 'cdylib', '--no-default-features', '--features', feature];
  run('cargo', 'rustc', '--locked', '--profile', 'web', '--target', TARGET, ...selection, '--', ...level, ...flags);

  // Made aside, so that a page that is being served never gets half a module.
  const draft = join(targetDirectory, `pkg-${name}`);
  const [compiled, wasm] = [join(targetDirectory, TARGET, 'web', 'conjoin.wasm'), join(draft, 'conjoin_bg.wasm')];
  const stamp = stampOf(sourcesOf(compiled));
  if (readFileSync(compiled).includes('.command_export')) {
    throw new Error('every export would rerun the static constructors: see `start` in src/web/mod.rs');
  }
  const naming = feature === 'gpu' ? [] : ['--remove-name-section'];
  run(bindgen, '--target', 'web', '--out-dir', draft, '--out-name', 'conjoin', ...naming, compiled);
  if (feature === 'gpu') writeFileSync(wasm, pruneCompiler(readFileSync(wasm)));
  if (optimisation !== undefined) {
    run(
      process.execPath,
      fileURLToPath(import.meta.resolve('binaryen/bin/wasm-opt')),
      `-O${optimisation}`,
      // The first kilobyte is the far end of Rust's stack. Knowing that, it folds small offsets into loads and stores.
      '--low-memory-unused',
      wasm,
      '-o',
      wasm,
    );
  }
  cpSync(draft, folder, { recursive: true });
  writeFileSync(stampFile, JSON.stringify(stamp));
}

const names = process.argv.length > 2 ? process.argv.slice(2) : ['cpu', 'cpu-plain', 'webgpu'];
for (const name of names) {
  const module = MODULES.find((known) => known.name === name);
  if (module === undefined)
    throw new Error(`there is no module "${name}": choose from ${MODULES.map((it) => it.name).join(', ')}`);
  build(module);
}

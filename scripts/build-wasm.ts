// Builds pkg/cpu and pkg/webgpu and, with --checks, pkg/checks. It installs what it needs besides rustup and Node.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const TARGET = 'wasm32-unknown-unknown';

interface Module {
  name: string;
  feature: string;
  /** wasm-opt's level. The check module is never shipped, so it gets neither that nor LTO. */
  optimisation?: string;
}

const MODULES: Module[] = [
  { name: 'cpu', feature: 'cpu', optimisation: '-O2' },
  { name: 'webgpu', feature: 'gpu', optimisation: '-Os' },
  ...(process.argv.includes('--checks') ? [{ name: 'checks', feature: 'checks' }] : []),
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
    run('cargo', 'install', 'wasm-bindgen-cli', '--version', version, '--bin', 'wasm-bindgen', '--debug', '--root', root);
  }
  return join(root, 'bin', 'wasm-bindgen');
}

function build({ name, feature, optimisation }: Module, targetDirectory: string, bindgen: string): void {
  const flags = optimisation === undefined ? [] : ['-C', 'lto=fat', '-C', 'codegen-units=1'];
  const selection = ['--lib', '--crate-type', 'cdylib', '--no-default-features', '--features', feature];
  const compiled = join(targetDirectory, TARGET, 'web', 'conjoin.wasm');
  run('cargo', 'rustc', '--locked', '--profile', 'web', '--target', TARGET, ...selection, '--', ...flags);

  const folder = join(ROOT, 'pkg', name);
  const stamp = join(folder, '.source-hash');
  const hash = createHash('sha256').update(readFileSync(compiled)).update(optimisation ?? '').digest('hex');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === hash) return;
  rmSync(stamp, { force: true });
  run(bindgen, '--target', 'web', '--out-dir', folder, '--out-name', 'conjoin', '--remove-name-section', compiled);
  if (optimisation !== undefined) {
    const wasm = join(folder, 'conjoin_bg.wasm');
    run(process.execPath, fileURLToPath(import.meta.resolve('binaryen/bin/wasm-opt')), optimisation, wasm, '-o', wasm);
  }
  writeFileSync(stamp, hash);
}

run('rustup', 'target', 'add', TARGET);
const metadata = JSON.parse(ask('cargo', 'metadata', '--no-deps', '--format-version', '1')) as { target_directory: string };
const bindgen = installBindgen(metadata.target_directory);
for (const module of MODULES) build(module, metadata.target_directory, bindgen);

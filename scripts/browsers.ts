// Finds the browsers that tests and benchmarks drive.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, type LaunchOptions } from '@playwright/test';

const WEBGPU_FLAGS = [
  '--enable-unsafe-webgpu',
  '--use-webgpu-adapter=swiftshader',
  '--enable-features=Vulkan',
  '--use-vulkan=swiftshader',
  '--use-angle=swiftshader',
];

export function onPath(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
}

/** The setting, the system's, or else where Playwright installs its own. */
export const chromiumPath = (): string =>
  process.env.CHROMIUM ?? onPath('chromium', 'chromium-browser', 'google-chrome') ?? chromium.executablePath();

/** With WebGPU, the adapter is SwiftShader on every machine. Without, there is no adapter. */
export function chromiumOptions({ webgpu }: { webgpu: boolean }): LaunchOptions {
  return { executablePath: chromiumPath(), args: webgpu ? WEBGPU_FLAGS : ['--disable-gpu'] };
}

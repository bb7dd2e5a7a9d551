// Finds the browsers that tests and benchmarks drive.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, type LaunchOptions } from '@playwright/test';

const WEBGPU_FLAGS = ['--enable-unsafe-webgpu', '--enable-features=Vulkan'];
const GPU_FLAGS = {
  software: ['--use-webgpu-adapter=swiftshader', '--use-vulkan=swiftshader', '--use-angle=swiftshader'],
  hardware: ['--enable-gpu', '--ignore-gpu-blocklist'],
};

export type Gpu = keyof typeof GPU_FLAGS;

export function onPath(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
}

/** The setting, the system's, or else where Playwright installs its own. */
export const chromiumPath = (): string =>
  process.env.CHROMIUM ?? onPath('chromium', 'chromium-browser', 'google-chrome') ?? chromium.executablePath();

/** With WebGPU, the adapter is SwiftShader on every machine, unless hardware is asked for. Without, there is none. */
export function chromiumOptions({ webgpu, gpu = 'software' }: { webgpu: boolean; gpu?: Gpu }): LaunchOptions {
  return { executablePath: chromiumPath(), args: webgpu ? [...WEBGPU_FLAGS, ...GPU_FLAGS[gpu]] : ['--disable-gpu'] };
}

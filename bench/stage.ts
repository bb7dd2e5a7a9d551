// The one browser and the one server that every part of the benchmark uses.
import { existsSync } from 'node:fs';
import type { OutgoingHttpHeaders } from 'node:http';
import { join } from 'node:path';
import { type Browser, chromium, type Page } from '@playwright/test';

import { chromiumOptions } from '../scripts/browsers.ts';
import { bundle, contentsOf } from '../scripts/site/bundles.ts';
import { DIST, ROOT } from '../scripts/site/paths.ts';
import { Site } from '../tests/browser/support/site.ts';
import type { Backend } from '../www/api/types.ts';
import { type Adapter, webgpuLabel } from '../www/bench/adapter.ts';
import type { Options } from './options.ts';
import type * as PageSide from './page/index.ts';
import { Subject } from './subjects.ts';

declare global {
  /** In a page that `Stage.visit` has opened. */
  const bench: typeof PageSide;
}

export const PEER_PACKAGE = join(ROOT, 'bench', 'node_modules', 'onnxruntime-web');
/** Otherwise a memory measurement waits for the next garbage collection, up to a minute. */
const EAGER_MEMORY_FLAG = '--enable-blink-features=ForceEagerMeasureMemory';

async function pageScript(): Promise<string> {
  const lib = { entry: join(ROOT, 'bench', 'page', 'index.ts'), formats: ['iife' as const], name: 'bench' };
  return (await bundle({ publicDir: false, build: { write: false, lib } })).map(contentsOf).join('');
}

export class Stage {
  readonly #subjects = new Map<string, Subject>();
  adapter?: Adapter;
  readonly browser: Browser;
  readonly site: Site;

  private constructor(browser: Browser, site: Site) {
    this.browser = browser;
    this.site = site;
  }

  static async start({ gpu }: Options): Promise<Stage> {
    const missing = [PEER_PACKAGE, join(DIST, 'conjoin.js')].find((path) => !existsSync(path));
    if (missing !== undefined) throw new Error(`${missing} does not exist: \`npm run bench\` makes it`);
    const script = await pageScript();
    const { args = [], ...options } = chromiumOptions({ webgpu: true, gpu });
    const browser = await chromium.launch({ ...options, args: [...args, EAGER_MEMORY_FLAG] });
    const site = await Site.start();
    site.mount('/', DIST).mount('/pkg/', join(ROOT, 'pkg')).mount('/peer/', join(PEER_PACKAGE, 'dist'));
    site.file('/bench-page.js', script, { 'content-type': 'text/javascript' });
    const stage = new Stage(browser, site);
    stage.adapter = await stage.visit('', (page) => page.evaluate(() => bench.findAdapter()));
    return stage;
  }

  label(backend: Backend): string {
    return backend === 'cpu' ? 'CPU' : webgpuLabel(this.adapter);
  }

  subject(name = 'scenes'): Subject {
    const subject = this.#subjects.get(name) ?? new Subject(name, this.site);
    this.#subjects.set(name, subject);
    return subject;
  }

  /** A page with this body and the global `bench`. It shares no cache with any other. */
  async open(body = '', headers: OutgoingHttpHeaders = {}): Promise<Page> {
    const page = await this.browser.newPage();
    await this.load(page, body, headers);
    return page;
  }

  async load(page: Page, body: string, headers: OutgoingHttpHeaders): Promise<void> {
    await page.goto(this.site.page(`<script src="/bench-page.js"></script>${body}`, { headers }));
  }

  async visit<Result>(body: string, use: (page: Page) => Promise<Result>, headers = {}): Promise<Result> {
    const page = await this.open(body, headers);
    return use(page).finally(() => page.close());
  }

  async stop(): Promise<void> {
    await this.browser.close();
    await this.site.stop();
  }
}

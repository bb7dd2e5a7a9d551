// Keeps one whole release of the site. A page comes from the network where there is one, so a new release shows on the
// next visit. Every other file has its hash in its URL, and comes from the cache.
import { cpuModule } from '../engine/cpu-module.ts';

declare const self: ServiceWorkerGlobalScope;
/** Filled in by scripts/site/pages.ts. */
declare const RELEASE: { version: string; files: string[]; modules: Record<'cpu' | 'cpu-plain' | 'webgpu', string> };

const { version, files, modules } = RELEASE;
/** Sites under one origin share its caches. */
const PREFIX = `conjoin ${self.registration.scope} `;
const CACHE = PREFIX + version;

const absolute = (path: string): string => new URL(path, self.registration.scope).href;
const known = new Set([...files, ...Object.values(modules)].map(absolute));

async function install(): Promise<void> {
  const wanted = [...files, modules[cpuModule()], ...(self.location.search === '?webgpu' ? [modules.webgpu] : [])];
  const fresh = (path: string): Request =>
    new Request(path, { cache: path.endsWith('.html') ? 'no-cache' : 'default' });
  await (await caches.open(CACHE)).addAll(wanted.map(fresh));
  await self.skipWaiting();
}

async function activate(): Promise<void> {
  const old = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(old.map((name) => caches.delete(name)));
  await self.clients.claim();
}

async function stored(url: string): Promise<Response | undefined> {
  const response = await caches.match(url, { cacheName: CACHE });
  // A navigation refuses an answer that was redirected, as on hosts that drop `.html`.
  return response?.redirected ? new Response(response.body, response) : response;
}

async function page(request: Request, url: string): Promise<Response> {
  return fetch(request, { cache: 'no-cache' }).catch(async () => (await stored(url)) ?? Response.error());
}

async function file(request: Request): Promise<Response> {
  return (await stored(request.url)) ?? fetch(request);
}

self.addEventListener('install', (event) => event.waitUntil(install()));
self.addEventListener('activate', (event) => event.waitUntil(activate()));
self.addEventListener('fetch', (event) => {
  const { request } = event;
  if (request.mode === 'navigate') {
    const url = absolute(new URL(request.url).pathname.replace(/\/$/, '/index.html'));
    if (known.has(url)) event.respondWith(page(request, url));
  } else if (known.has(request.url) && request.cache !== 'reload') {
    event.respondWith(file(request));
  }
});

import { once } from 'node:events';
import { createServer, type OutgoingHttpHeaders, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import sirv from 'sirv';

/** A static server on a free port of this machine. It records what it is asked for. */
export class Site {
  /** The path of every request so far, without its query. */
  readonly requests: string[] = [];
  readonly #routes = new Map<string, RequestListener>();
  readonly #folders: [prefix: string, RequestListener][] = [];
  readonly #server = createServer((request, response) => {
    const path = new URL(request.url ?? '/', this.origin).pathname;
    this.requests.push(path);
    const route = this.#routes.get(path);
    const [prefix, folder] = this.#folders.find(([start]) => path.startsWith(start)) ?? [];
    if (this.isDown) request.socket.destroy();
    else if (route) route(request, response);
    else if (prefix && folder) folder(Object.assign(request, { url: path.slice(prefix.length - 1) }), response);
    else response.writeHead(404).end();
  });

  static async start(): Promise<Site> {
    const site = new Site();
    await once(site.#server.listen(0, '127.0.0.1'), 'listening');
    site.origin = `http://127.0.0.1:${(site.#server.address() as AddressInfo).port}`;
    return site;
  }

  origin = '';
  /** While set, every connection is dropped. */
  isDown = false;

  url(path: string): string {
    return new URL(path, this.origin).href;
  }

  /** Serves `folder` under `prefix`, which ends in a slash. The latest mount wins. */
  mount(prefix: string, folder: string, headers: Record<string, string> = {}): this {
    const files = sirv(folder, {
      dev: true,
      setHeaders: (response) => response.setHeaders(new Map(Object.entries(headers))),
    });
    this.#folders.unshift([prefix, (request, response) => files(request, response)]);
    return this;
  }

  route(path: string, listener: RequestListener): string {
    this.#routes.set(path, listener);
    return this.url(path);
  }

  /** Answers one request, and then puts back what was there. */
  routeOnce(path: string, listener: RequestListener): void {
    const before = this.#routes.get(path);
    this.route(path, (request, response) => {
      if (before) this.route(path, before);
      else this.#routes.delete(path);
      listener(request, response);
    });
  }

  file(path: string, body: string | Uint8Array, headers: OutgoingHttpHeaders = {}): string {
    return this.route(path, (_, response) => response.writeHead(200, headers).end(body));
  }

  /** Serves a page with this body, and gives its URL. */
  page(
    body: string,
    { path = '/fixture.html', headers = {} }: { path?: string; headers?: OutgoingHttpHeaders } = {},
  ): string {
    const head =
      '<!doctype html><html lang="en"><meta charset="utf-8"><title>Fixture</title><link rel="icon" href="data:,">';
    return this.file(path, `${head}<body>${body}`, { 'content-type': 'text/html', ...headers });
  }

  async stop(): Promise<void> {
    const closed = once(this.#server.close(), 'close');
    this.#server.closeAllConnections();
    await closed;
  }
}

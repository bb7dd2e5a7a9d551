// Puts a page of docs/ where an HTML page has `<!-- docs/NAME.md -->`, so that the site and the offline file carry it.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Marked } from 'marked';
import type { Plugin } from 'vite';

import { ROOT } from './paths.ts';

const markdown = new Marked({
  renderer: {
    // The page that holds it has the title.
    heading({ depth, tokens }) {
      return depth === 1 ? '' : `<h${depth + 1}>${this.parser.parseInline(tokens)}</h${depth + 1}>`;
    },
    // The other pages of docs/ are not on the site.
    link({ tokens }) {
      return this.parser.parseInline(tokens);
    },
  },
});

const render = (path: string): string =>
  markdown.parse(readFileSync(join(ROOT, path), 'utf8'), { async: false }).replaceAll('<th></th>', '<td></td>');

export const manualPlugin = (): Plugin => ({
  name: 'conjoin:manual',
  transformIndexHtml: (html) => html.replace(/<!-- (docs\/[\w-]+\.md) -->/g, (_, path: string) => render(path)),
});

// The one Trusted Types policy. It passes text through unchanged, so only our own markup and URLs may be given to it.
import { ConjoinError } from '../api/errors.ts';

/** What it returns is no string, but the DOM's typings know only strings. */
type Policy = Record<'createHTML' | 'createScriptURL', (text: string) => string>;

const UNCHANGED: Policy = { createHTML: (text) => text, createScriptURL: (text) => text };
const NO_POLICY = "the page's Content Security Policy forbids Conjoin's policy: add `conjoin` to `trusted-types`";

let policy: Policy | undefined;

function createPolicy(): Policy {
  const { trustedTypes } = globalThis as { trustedTypes?: { createPolicy(name: string, rules: Policy): Policy } };
  try {
    return trustedTypes?.createPolicy('conjoin', UNCHANGED) ?? UNCHANGED;
  } catch {
    // A page may limit the names of policies, and still take strings.
    return UNCHANGED;
  }
}

function trusting<Result>(use: (policy: Policy) => Result): Result {
  try {
    return use((policy ??= createPolicy()));
  } catch (error) {
    throw error instanceof TypeError && policy === UNCHANGED ? new ConjoinError('PolicyError', NO_POLICY) : error;
  }
}

export function parseHtml(markup: string): DocumentFragment {
  const template = document.createElement('template');
  trusting((trusted) => (template.innerHTML = trusted.createHTML(markup)));
  return template.content;
}

/** `load` hands the URL to the browser as that of a script. */
export function withScriptUrl<Result>(url: string, load: (url: string) => Result): Result {
  return trusting((trusted) => load(trusted.createScriptURL(url)));
}

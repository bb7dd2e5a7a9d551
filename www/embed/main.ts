// embed.html: one widget that fills an iframe, with its attributes in the query.
import { ATTRIBUTES } from '../widget/attributes.ts';
import { addStyles, element } from '../widget/dom.ts';
import '../widget/index.ts';
import css from './style.css?inline';

const query = new URLSearchParams(location.search);
const attributes = [...query].filter(([name]) => Object.hasOwn(ATTRIBUTES, name));
const theme = query.get('theme');

if (theme === 'light' || theme === 'dark') document.documentElement.style.colorScheme = theme;
addStyles(document, css);
const widget = document.body.appendChild(element('conjoin-sampler', Object.fromEntries(attributes)));

function fit(): void {
  const picture = widget.shadowRoot?.querySelector('canvas');
  if (!picture) return;
  const controls = widget.getBoundingClientRect().height - picture.getBoundingClientRect().height;
  widget.style.setProperty('--controls', `${Math.round(controls)}px`);
}

fit();
widget.addEventListener('progress', fit);
widget.addEventListener('error', fit);

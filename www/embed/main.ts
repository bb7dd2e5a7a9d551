// embed.html: one widget that fills an iframe, with its attributes in the query.
import { ATTRIBUTES } from '../widget/attributes.ts';
import { element } from '../widget/dom.ts';
import '../widget/index.ts';

const query = new URLSearchParams(location.search);
const attributes = [...query].filter(([name]) => Object.hasOwn(ATTRIBUTES, name));
const theme = query.get('theme');

if (theme === 'light' || theme === 'dark') document.documentElement.style.colorScheme = theme;
document.body.append(element('conjoin-sampler', Object.fromEntries(attributes)));

import { define } from '../widget/dom.ts';
import { ConjoinLab } from './element.ts';

export { ConjoinLab };

declare global {
  interface HTMLElementTagNameMap {
    'conjoin-lab': ConjoinLab;
  }
}

define('conjoin-lab', ConjoinLab);

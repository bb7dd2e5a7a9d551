import { define } from './dom.ts';
import { ConjoinSampler } from './sampler.ts';

export { ConjoinSampler, type SamplerEvents, type SamplerProgress, type SamplerState } from './sampler.ts';

declare global {
  interface HTMLElementTagNameMap {
    'conjoin-sampler': ConjoinSampler;
  }
}

define('conjoin-sampler', ConjoinSampler);

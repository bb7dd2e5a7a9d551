import type { Settings } from '../../api/types.ts';
import type { View } from '../state/state.ts';

/** What a caption says of its picture, in terms that the judge of `conjoin eval` can check. */
export type Claim =
  | 'holds'
  /** And no object that is named has a copy. */
  | 'holds once'
  | 'one side holds'
  /** The judge reads no panorama, so this one is checked by the colours of the ground. */
  | 'runs from sand to snow'
  /** By the judge of `conjoin eval --adapters`, which must have the expression among its rows. */
  | 'shows its adapters'
  | 'fails'
  | 'fails or has copies';

export interface Example {
  title: string;
  /** In canonical form. */
  expression: string;
  caption: string;
  claim: Claim;
  /** The model's own, where absent. */
  settings?: Partial<Settings>;
  /** The view that makes its point. */
  view?: View;
}

export const isFailure = ({ claim }: Example): boolean => claim.startsWith('fails');

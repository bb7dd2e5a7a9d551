// The benchmark's side of a page, as the global `bench`.
export { findAdapter } from '../../www/bench/adapter.ts';
export { openConjoin } from './conjoin.ts';
export { timeApi, timePlayground, timeWidget } from './features.ts';
export { conjoinFirstPicture, peerFirstPicture } from './first-picture.ts';
export { countDispatches, runHeat } from './heat.ts';
export { memoryInUse, samplePictures } from './many-pictures.ts';
export { Peer } from './peer.ts';
export { timeWait } from './waits.ts';

import type { Example } from './example.ts';

export const STORYBOOK: Example[] = [
  {
    title: 'AND',
    expression: 'a purple elephant in the meadow AND a little red car',
    claim: 'holds',
    caption: 'Each sentence pushes the picture its own way, and `AND` adds the pushes. Type your own in the box.',
  },
  {
    title: 'NOT',
    expression: 'a castle in the mountains AND NOT day',
    claim: 'holds',
    caption: '`NOT` pushes the other way, here out of the daylight. Only words in capitals are operators.',
  },
  {
    title: 'OR',
    expression: '(a giraffe OR a zebra) AND in the desert',
    view: 'seeds',
    claim: 'holds',
    caption: '`OR` asks for one, the other or both. Try the next seed.',
  },
  {
    title: 'Near words',
    expression: 'a rooster and a spaceship at dusk',
    view: 'why',
    claim: 'holds',
    caption:
      'A word that the model was not taught is read as a near one that it was. The note under the box says which.',
  },
  {
    title: 'Panorama',
    expression: 'a camel in the desert by day IN (0, 0, 0.5, 1) AND a penguin in the snow by day IN (0.5, 0, 1, 1)',
    settings: { width: 512 },
    claim: 'runs from sand to snow',
    caption:
      'The model draws small squares, and overlapping ones make a picture of any width. `IN` gives each sentence its part.',
  },
  {
    title: 'Adapters',
    expression: 'an animal @octopus @reef',
    claim: 'shows its adapters',
    caption:
      'The model was never shown an octopus or a reef. Each `@` names a small change to its weights, learned from a few dozen pictures. Add `@tiles`.',
  },
  {
    title: 'Neglect',
    expression: 'a cow AND a duck AND a rocket AND a cactus AND a bicycle AND a snowman',
    view: 'why',
    claim: 'fails',
    caption: 'With many sentences in the sum, one often goes unheard. “Why this picture” says which the model misses.',
  },
  {
    title: 'Wrong colours',
    expression: 'a purple cow and a green pig and a blue horse and a red sheep',
    view: 'seeds',
    claim: 'fails',
    caption: 'The model never saw these animals in these colours, so one may take the colour of another.',
  },
  {
    title: 'Fused things',
    expression: 'a blue zebra IN (0.3, 0.5, 0.7, 0.9) AND a blue horse IN (0.3, 0.5, 0.7, 0.9)',
    view: 'seeds',
    claim: 'fails',
    caption: 'Two sentences that push on the same pixels make one thing, or a blend of both. Drag the boxes apart.',
  },
];

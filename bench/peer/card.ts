// What both sides of the benchmark know of a model. It is plain data, so that it can be sent to a page.

export interface MemoryShape {
  subjects: number;
  parts: number;
  palettes: number;
}

export interface Architecture {
  width: number;
  height: number;
  patch: number;
  widths: number[];
  blocks: number[];
  attention: number;
  shared: number;
  alphabet: { summary: number; token: number; tokens: number };
  reader: [width: number, layers: number];
  expansion: number;
  memory?: MemoryShape;
}

interface Common {
  /** Where the model file is served. */
  url: string;
  /** Pictures are square. */
  size: number;
  sampling: {
    steps: number;
    guidance: number;
    sigmas: [first: number, last: number];
    late_sigma?: number;
    late_guidance?: number;
  };
  pixels: { ground: number; spread: number };
}

export interface OwnCard extends Common {
  architecture: Architecture;
  vocabulary: { kind: 'scenes'; colours: string[]; shapes: string[] } | { kind: 'storybook'; words: string[] };
}

/** The fields that `google/ddpm-cifar10-32` needs. */
export interface ImportedCard extends Common {
  unet: {
    block_out_channels: number[];
    down_block_types: string[];
    up_block_types: string[];
    layers_per_block: number;
    norm_num_groups: number;
    norm_eps: number;
  };
  scheduler: { beta_start: number; beta_end: number; num_train_timesteps: number };
}

export type Card = OwnCard | ImportedCard;

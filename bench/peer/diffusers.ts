// The diffusers UNet of `google/ddpm-cifar10-32`, with GroupNorm as PyTorch exports it.
import type { ImportedCard } from './card.ts';
import type { Layers, Maps } from './layers.ts';

/** The predicted noise. */
export function diffusersUnet(layers: Layers, { unet }: ImportedCard, picture: Maps): string {
  const { graph } = layers;
  const waves = { value: graph.input('waves'), rows: 1 };
  const time = layers.silu(layers.linear(waves, 'time_embedding.linear_1'));
  const embedding = layers.silu(layers.linear(time, 'time_embedding.linear_2'));
  const normalised = (x: Maps, name: string): Maps => layers.groupNorm(x, name, unet.norm_num_groups, unet.norm_eps);

  function residual(x: Maps, name: string): Maps {
    const first = layers.conv(layers.silu(normalised(x, `${name}.norm1`)), `${name}.conv1`, 3);
    const shift = graph.reshape(
      layers.linear(embedding, `${name}.time_emb_proj`).value,
      layers.dims({ ...first, side: 1 }),
    );
    const hidden = normalised(layers.add(first, { value: shift, rows: 1 }), `${name}.norm2`);
    const shortcut = x.channels === first.channels ? x : layers.conv(x, `${name}.conv_shortcut`, 1);
    return layers.add(layers.conv(layers.silu(hidden), `${name}.conv2`, 3), shortcut);
  }

  function attention(x: Maps, name: string): Maps {
    const cells = layers.cellsOf(normalised(x, `${name}.group_norm`));
    const [queries, keys, values] = [`${name}.to_q`, `${name}.to_k`, `${name}.to_v`];
    const read = layers.attention(
      [layers.project(cells, queries), layers.project(cells, keys), layers.project(cells, values)],
      x.channels,
      x.channels ** -0.5,
    );
    return layers.add(layers.mapsOf(layers.linear(read, `${name}.to_out.0`), x), x);
  }

  function layer(x: Maps, block: string, type: string, index: number): Maps {
    const sum = residual(x, `${block}.resnets.${index}`);
    return type.startsWith('Attn') ? attention(sum, `${block}.attentions.${index}`) : sum;
  }

  const last = unet.block_out_channels.length - 1;
  let x = layers.conv(picture, 'conv_in', 3);
  const kept = [x];
  for (const [level, type] of unet.down_block_types.entries()) {
    const block = `down_blocks.${level}`;
    for (let index = 0; index < unet.layers_per_block; index++) kept.push((x = layer(x, block, type, index)));
    if (level < last) kept.push((x = layers.conv(x, `${block}.downsamplers.0.conv`, 3, { stride: 2 })));
  }
  x = residual(attention(residual(x, 'mid_block.resnets.0'), 'mid_block.attentions.0'), 'mid_block.resnets.1');
  for (const [level, type] of unet.up_block_types.entries()) {
    const block = `up_blocks.${level}`;
    for (const [index, skip] of kept
      .splice(-1 - unet.layers_per_block)
      .reverse()
      .entries()) {
      x = layer(layers.concatenate(x, skip), block, type, index);
    }
    if (level < last) x = layers.conv(layers.doubled(x), `${block}.upsamplers.0.conv`, 3);
  }
  return layers.conv(layers.silu(normalised(x, 'conv_norm_out')), 'conv_out', 3).value;
}

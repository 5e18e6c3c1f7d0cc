import { DEFAULT_LIMITS, type Limits } from '@russet/containers';
import type { Feature } from '../../catalog/catalog';
import { integer, type Setting, SettingError } from '../../config/setting';
import type { Core } from '../../runtime/core';
import { aggregate } from './aggregating';
import { readingCommands } from './reading';
import { searchingCommands } from './searching';
import { arrayType } from './type';
import { writingCommands } from './writing';

const SLICE_SIZES = integer(256, 65536);

const sliceSize: Setting<number> = {
  name: 'array-slice-size',
  type: {
    ...SLICE_SIZES,
    parse(text, current) {
      const size = SLICE_SIZES.parse(text, current);
      if ((size & (size - 1)) !== 0) throw new SettingError('array-slice-size must be a power of two');
      return size;
    },
  },
  default: DEFAULT_LIMITS.arraySliceSize,
  summary: 'The indexes in each slice of a new array; a power of two.',
  apply(core, size) {
    core.context.limits.arraySliceSize = size;
  },
};

function sparseLimit(name: string, field: keyof Limits, refusal: string, summary: string): Setting<number> {
  return {
    name,
    type: integer(0, 256),
    default: DEFAULT_LIMITS[field],
    summary,
    apply({ config, context }: Core, value) {
      const most = config.get(sparseMax);
      if (most > 0 && config.get(sparseMin) >= most) throw new SettingError(`${name} must be ${refusal}`);
      context.limits[field] = value;
    },
  };
}

const sparseMax = sparseLimit(
  'array-sparse-kmax',
  'arraySparseKmax',
  'greater than array-sparse-kmin when non-zero',
  "The most elements in an array's sparse slice; 0 makes all slices dense.",
);

const sparseMin = sparseLimit(
  'array-sparse-kmin',
  'arraySparseKmin',
  'less than array-sparse-kmax',
  'A wide dense slice turns sparse again at this many elements.',
);

export const arrays: Feature = {
  group: 'array',
  types: [arrayType],
  commands: [...writingCommands, ...readingCommands, ...searchingCommands, aggregate],
  settings: [sliceSize, sparseMax, sparseMin],
};

export { Block } from './block';
export { Heap, NO_VIEW, offsetOf, type Ref, refWithin } from './heap';
export { allocating, OutOfMemoryError } from './page';
export { blockSizeFor, MAX_SLAB_BLOCK } from './size-classes';

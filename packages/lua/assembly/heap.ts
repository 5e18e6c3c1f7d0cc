// Lua says how large a block was when it frees it. So small blocks can wait in lists by size, and skip `malloc`.

import { SHARED, STATE, Thread } from './objects';
import { free, luaD_throw, malloc, realloc } from './vm';

const STEP: usize = 16;
const MAX_SMALL: usize = 1024;
/** Waiting blocks split free space, so all go back when there are this many bytes of them, or a large one is wanted. */
const MAX_SPARE_BYTES: usize = 512 * 1024;
const LARGE: usize = 64 * 1024;
const OUT_OF_MEMORY = 4;

const LISTS = memory.data(<i32>(MAX_SMALL / STEP + 1) * 4, 4);

@unmanaged
class Heap {
  spareBytes: usize;

  /** `size` is not 0. Raises Lua's error if there is no room. */
  @inline allocate(thread: Thread, size: usize): usize {
    let block: usize = size <= MAX_SMALL ? this.takeSpare(size) : 0;
    if (block === 0) block = allocateAfresh(thread, 0, size);
    SHARED.totalBytes += size;
    return block;
  }

  @inline release(block: usize, size: usize): void {
    SHARED.totalBytes -= size;
    if (size > MAX_SMALL) {
      free(block);
    } else {
      const list = listOffset(size);
      store<usize>(block, load<usize>(list, LISTS));
      store<usize>(list, block, LISTS);
      this.spareBytes += rounded(size);
      if (this.spareBytes > MAX_SPARE_BYTES) freeSpares();
    }
  }

  @inline takeSpare(size: usize): usize {
    const list = listOffset(size);
    const block = load<usize>(list, LISTS);
    if (block !== 0) {
      store<usize>(list, load<usize>(block), LISTS);
      this.spareBytes -= rounded(size);
    }
    return block;
  }
}

export const HEAP = changetype<Heap>(memory.data(4, 4));

function rounded(size: usize): usize {
  return (size + STEP - 1) & ~(STEP - 1);
}

function blockSize(size: usize): usize {
  return size <= MAX_SMALL ? rounded(size) : size;
}

function listOffset(size: usize): usize {
  return rounded(size) / (STEP / 4);
}

function freeSpares(): void {
  for (let list = LISTS; HEAP.spareBytes > 0; list += 4) {
    for (let block = load<usize>(list); block !== 0; block = load<usize>(list)) {
      store<usize>(list, load<usize>(block));
      HEAP.spareBytes -= (list - LISTS) * (STEP / 4);
      free(block);
    }
  }
}

/** `realloc`, with the room of the spare blocks if it needs that. */
export function resize(block: usize, size: usize): usize {
  if (size >= LARGE) freeSpares();
  const resized = block === 0 ? malloc(size) : realloc(block, size);
  if (resized !== 0 || HEAP.spareBytes === 0) return resized;
  freeSpares();
  return resize(block, size);
}

function allocateAfresh(thread: Thread, block: usize, size: usize): usize {
  const resized = resize(block, blockSize(size));
  if (resized === 0) luaD_throw(thread, OUT_OF_MEMORY);
  return resized;
}

/** Allocates if the block is null, and frees if the size is 0. */
export function reallocate(thread: Thread, block: usize, oldSize: usize, size: usize): usize {
  if (block === 0) return size === 0 ? 0 : HEAP.allocate(thread, size);
  let moved: usize = size === 0 || max(size, oldSize) > MAX_SMALL ? 0 : HEAP.takeSpare(size);
  if (moved === 0 && size !== 0) {
    moved = allocateAfresh(thread, block, size);
  } else {
    for (let at: usize = 0; at < min(size, oldSize); at += 8) store<u64>(moved + at, load<u64>(block + at));
    HEAP.release(block, oldSize);
    oldSize = 0;
  }
  SHARED.totalBytes += size - oldSize;
  return moved;
}

/** With `reallocate` in place, Lua asks its own allocator only for the state, and then to grow the compiler's arrays. */
export function allocateDirectly(_data: usize, block: usize, _oldSize: usize, size: usize): usize {
  return SHARED.totalBytes === 0 ? STATE : resize(block, blockSize(size));
}

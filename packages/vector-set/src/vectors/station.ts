/*
 * Memory in which the SIMD kernels can work. It never grows: that would detach a buffer, after which V8 checks
 * every typed array of the process for that.
 *
 *     | addresses of a batch's rows | their products | 64 spare | the query | rows |
 */

import { allocating, Slice, wordAddressable } from '@russet/bytes/internals';
import { WASM_BASE64 } from '../kernels.generated';

/** The most rows in one call of a kernel. */
export const BATCH = 64;
export const QUERY_AT = 576;
const WASM_PAGE_BYTES = 65_536;

type Kernel = (count: number, dimensions: number) => void;

export interface Kernels {
  dotOfBytes: Kernel;
  dotOfFloats: Kernel;
  differingBits: Kernel;
}

/** Null where the runtime refuses to compile, as workerd and a page's content security policy do. */
let compiled: WebAssembly.Module | null | undefined;

function instantiate(length: number): { buffer: ArrayBuffer; kernels: Kernels } | undefined {
  if (compiled === null) return undefined;
  try {
    compiled ??= new WebAssembly.Module(Slice.fromLatin1(atob(WASM_BASE64)).bytes as BufferSource);
    const pages = Math.ceil(length / WASM_PAGE_BYTES);
    const memory = new WebAssembly.Memory({ initial: pages, maximum: pages });
    const { exports } = new WebAssembly.Instance(compiled, { env: { memory } });
    return { buffer: memory.buffer, kernels: exports as unknown as Kernels };
  } catch {
    // If it did compile, the runtime has no addresses for one more memory.
    compiled ??= null;
    return undefined;
  }
}

export class Station {
  readonly bytes: Uint8Array;
  readonly view: DataView;
  readonly addresses: Int32Array;
  readonly products: Float32Array;
  /** Without them it is plain memory. */
  readonly kernels: Kernels | undefined;
  /** Which of the meter's queries it holds. */
  queryNumber = 0;

  constructor(length: number) {
    const instance = instantiate(length);
    this.kernels = instance?.kernels;
    this.bytes = allocating(() => wordAddressable(instance?.buffer ?? length));
    const { buffer } = this.bytes;
    this.view = new DataView(buffer);
    this.addresses = new Int32Array(buffer, 0, BATCH);
    this.products = new Float32Array(buffer, BATCH * 4, BATCH);
  }
}

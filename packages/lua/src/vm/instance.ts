import { parseDouble, Slice, wordAddressable } from '@russet/bytes/internals';
import { loadVm } from '#lua-vm';
import type { CFunction, LuaApi, Pointer } from './api';

/** Ends a run from outside Lua's own error handling, so that no `pcall` can catch it. */
export class LuaAbort extends Error {
  override readonly name = 'LuaAbort';
}

export const OUT_OF_MEMORY = 'not enough memory';

/** What the VM calls. */
export interface Callbacks {
  /** Called regularly for as long as the VM works, at any point in its C code. */
  poll(): void;
  refuseWrite(L: Pointer): void;
  runHostFunction(L: Pointer, id: number): number;
  hook(L: Pointer): void;
  matchDeep(state: Pointer, text: Pointer, pattern: Pointer): Pointer;
}

const PAGE_SIZE = 65536;
/** Work between two polls, in turns of a C loop: well under a millisecond. */
const FUEL = 50_000;
const BYTES_PER_FUEL = 16;

/** Emscripten makes `longjmp`, and so Lua's errors, from a JavaScript exception. */
export const LONG_JUMP = Symbol('longjmp');

let compiled: WebAssembly.Module | undefined;

function refuseSystemCall(): never {
  throw new LuaAbort('the sandbox has no system calls');
}

/** One copy of the WebAssembly module, with a memory of its own. */
export class Instance {
  readonly api: LuaApi;
  /** Views of the memory. Anything that allocates can replace them. */
  bytes = new Uint8Array();
  words = new Int32Array();
  doubles = new Float64Array();
  /** Set when an allocation fails. */
  starved = false;
  /** Set when C code was cut short, after which nothing in the memory can be trusted. */
  broken = false;
  readonly callHostPointer: Pointer;
  readonly hookPointer: Pointer;

  private readonly functions: CFunction[] = [];
  private readonly numberText = new Slice();
  private hostFuel = FUEL;

  constructor(
    private readonly callbacks: Callbacks,
    public memoryLimit: number,
  ) {
    compiled ??= loadVm();
    this.api = new WebAssembly.Instance(compiled, this.imports(compiled)).exports as unknown as LuaApi;
    this.callHostPointer = this.pointerTo(this.api.callHost);
    this.hookPointer = this.pointerTo(this.api.hook);
    this.viewMemory();
    this.api.__wasm_call_ctors();
  }

  /** Adds an exported function to the table, by which C code calls it. */
  pointerTo(code: CFunction): Pointer {
    return this.api.__indirect_function_table.grow(1, code);
  }

  functionAt(pointer: Pointer): CFunction {
    this.functions[pointer] ??= this.api.__indirect_function_table.get(pointer);
    return this.functions[pointer];
  }

  /** Accounts for work done outside the VM's loops, as if on that many bytes. It may end the run. */
  charge(bytes: number): void {
    this.hostFuel -= 1 + ((bytes / BYTES_PER_FUEL) | 0);
    if (this.hostFuel > 0) return;
    this.hostFuel = FUEL;
    this.callbacks.poll();
  }

  private imports(module: WebAssembly.Module): WebAssembly.Imports {
    const { poll, ...russet } = this.callbacks;
    const supplied: WebAssembly.ModuleImports = {
      ...russet,
      refuel: () => {
        poll();
        return FUEL;
      },
      parseNumber: (start: Pointer, length: number) =>
        parseDouble(this.numberText.point(this.bytes, start, start + length)) ?? Number.NaN,
      invoke_vii: (code: Pointer, L: Pointer, data: Pointer) => this.callProtected(code, L, data),
      _emscripten_throw_longjmp: () => {
        throw LONG_JUMP;
      },
      emscripten_memcpy_js: (target: Pointer, source: Pointer, length: number) => {
        this.bytes.copyWithin(target, source, source + length);
        this.charge(length);
      },
      emscripten_resize_heap: (size: number) => this.grow(size >>> 0),
      // The C runtime asks at start-up, and takes a refusal for an empty environment.
      environ_sizes_get: () => 1,
      // Lua exits on an error outside any protected call, where the host only ever allocates.
      exit: () => {
        this.broken = true;
        throw new LuaAbort(OUT_OF_MEMORY);
      },
    };
    const imports: WebAssembly.Imports = {};
    for (const { module: space, name } of WebAssembly.Module.imports(module)) {
      imports[space] ??= {};
      imports[space][name] = supplied[name] ?? refuseSystemCall;
    }
    return imports;
  }

  private callProtected(code: Pointer, L: Pointer, data: Pointer): void {
    try {
      this.functionAt(code)(L, data);
    } catch (thrown) {
      if (thrown !== LONG_JUMP) throw thrown;
    }
  }

  private grow(size: number): boolean {
    if (size > this.memoryLimit) {
      this.starved = true;
      return false;
    }
    const target = Math.min(Math.max(size, this.bytes.length * 1.25), this.memoryLimit);
    this.api.memory.grow(Math.ceil((target - this.bytes.length) / PAGE_SIZE));
    this.viewMemory();
    return true;
  }

  private viewMemory(): void {
    const { buffer } = this.api.memory;
    this.bytes = wordAddressable(buffer);
    this.words = new Int32Array(buffer);
    this.doubles = new Float64Array(buffer);
  }
}

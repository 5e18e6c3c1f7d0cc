// Calls into JavaScript. src/vm/instance.ts supplies them.

import { Thread } from './objects';

/** Work that the VM may still do before the host looks at the time. Every loop of the C code counts it down too. */
export declare let fuel: i32;

/** Gives new fuel, or ends the run. */
export declare function refuel(): i32;
export declare function runHostFunction(thread: Thread, id: i32): i32;
/** NaN where the host cannot be sure of reading it as Lua does. */
export declare function parseNumber(start: usize, length: usize): f64;
/** Calls a C function, and returns even if that raises a Lua error. */
export declare function invoke_vii(code: usize, thread: Thread, data: usize): void;

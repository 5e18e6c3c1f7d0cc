// `lua_resume` goes out to the host and back in to catch errors. A run starts in the host, which can catch them itself.

import { ALL_RESULTS, ERROR_JUMP, prepareCall, takeErrorStatus } from './calls';
import { execute } from './interpreter';
import { Thread, Type } from './objects';

/**
 * Moves a call with a few arguments from `main` to an idle thread, and runs it. Returns that thread's status.
 * If it is 0, the first result is on `main`. If a Lua error is thrown instead, call `failRun`.
 */
export function startRun(main: Thread, thread: Thread, argumentCount: i32): i32 {
  const call = main.top.plus(-1 - argumentCount);
  const callee = thread.base;
  for (let i = 0; i <= argumentCount; i++) callee.plus(i).copy(call.plus(i));
  main.top = call;
  thread.top = callee.plus(1 + argumentCount);
  thread.errorHandler = 0;
  thread.errorJump = ERROR_JUMP;
  thread.cCalls = 1;
  thread.cCallsAtResume = 1;
  if (prepareCall(thread, callee, ALL_RESULTS) === 0) execute(thread, 1);
  thread.errorJump = 0;
  thread.cCalls = 0;
  if (thread.status !== 0) return thread.status;
  const result = main.push();
  if (thread.argumentCount > 0) result.copy(thread.base);
  else result.type = Type.Nil;
  thread.top = thread.base;
  thread.hookMask = 0;
  return 0;
}

/** Returns the error's status. The thread cannot run again. */
export function failRun(thread: Thread): i32 {
  thread.errorJump = 0;
  thread.status = <u8>takeErrorStatus();
  return thread.status;
}

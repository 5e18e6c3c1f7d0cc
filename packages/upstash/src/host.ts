// What the server builds on. Unlike `upstashHandler`, none of it is a stable interface.

export { answer } from './answer';
export { DEFAULT_LIMITS, type Policy } from './policy';
export { Refusal } from './responses';
export { digestOf, isToken, TOKEN_RULE } from './token';

export { type CommandArgument, encodeCommand } from './encode-command';
export { type Frame, FrameError } from './frame';
export { FrameDecoder, type FrameLimits } from './frame-decoder';

export * from './frames';
export { Marker } from './marker';
export { ReplyWriter } from './replies/reply-writer';
export { RequestBatch } from './requests/request-batch';
export {
  DEFAULT_REQUEST_LIMITS,
  RequestDecoder,
  RequestError,
  type RequestLimits,
} from './requests/request-decoder';
export { splitArguments } from './requests/split-arguments';

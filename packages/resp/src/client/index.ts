export { type ConnectOptions, describeAddress, openingCommands, openSocket, parseUrl } from './address';
export { type Client, connect, type Reply, ServerError } from './client';

// What the editor uses of this runtime.
export { Bridge } from './bridge';
export { Inspector } from './inspector';
export { CdpRuntime } from './runtime';
export { verify } from './verify';
export { parseTarget, sameWindow } from './windows';

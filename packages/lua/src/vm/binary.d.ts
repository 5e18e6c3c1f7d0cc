/** The WebAssembly module. scripts/embed-vm.mjs writes binary.js when the package is installed or built. */
export declare const VM_BASE64: string;

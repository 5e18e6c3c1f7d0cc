/** The page's code, engine included. scripts/embed-page.mjs writes bundle.js when the package is built. */
export declare const SCRIPT: string;
export declare const STYLE: string;

// Paths in this checkout, wherever a script is run from.
import { fileURLToPath } from 'node:url';

export const inRepository = (path: string): string => fileURLToPath(new URL(`../${path}`, import.meta.url));

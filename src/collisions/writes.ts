export { isWriteTool } from '../record/writes.ts';

/** A fault that the user can mend. Its message names the cause and the fix, and is printed without a stack. */
export class UserError extends Error {}

export const errorMessage = (error: unknown) => (error instanceof Error ? error.message : String(error));

export const errorCode = (error: unknown) => (error as { code?: string } | undefined)?.code;

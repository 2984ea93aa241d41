export interface Location {
  file: string;
  /** The first line is 1. */
  line: number;
}

export interface Finding {
  kind:
    | 'collision'
    | 'duplicate_prefix'
    | 'invalid_prefix'
    | 'invalid_name'
    | 'duplicate_key'
    | 'unreachable'
    | 'unknown_shape'
    | 'overlap'
    | 'twins'
    | 'same_identity'
    | 'generic_name';
  severity: 'error' | 'warning' | 'info';
  servers: string[];
  /** Under their own names. */
  tools: string[];
  message: string;
  fix: string;
  /** Where the servers that it is about are written. */
  locations?: Location[];
  /** For servers with the same tools: a sentence that ends with the command that guards one of them. */
  protect?: string;
  /** Collisions only: whether one of the tools changes something. */
  writes?: boolean;
  /** Collisions only. Absent where a schema is not known. */
  schemas_differ?: boolean;
  /** Collisions only: the end of `message`, which holds for every name that these servers share. */
  context?: string;
}

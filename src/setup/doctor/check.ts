export interface Check {
  /** A note is a gap in coverage that the user may have chosen. Only a problem fails. */
  status: 'ok' | 'note' | 'problem';
  /** The config file or the store that it is about. */
  place: string;
  subject: string;
  message: string;
  fix?: string;
  last_logged?: string;
  /** For a server: what logs its calls as they are made. */
  seen_by?: ('wire' | 'hook')[];
}

export type Diagnosis = Omit<Check, 'place' | 'subject'>;

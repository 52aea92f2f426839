/** Runs a script's work, and turns a failure into its message and exit code 1. */
export function main(work: () => Promise<unknown>): void {
  work().catch((error: unknown) => {
    console.error(error instanceof Error ? error.message : error);
    process.exit(1);
  });
}

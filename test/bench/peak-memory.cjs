// Preloaded into the command that is measured.
process.on('exit', () => require('node:fs').writeFileSync('peak-kilobytes', String(process.resourceUsage().maxRSS)));

"""What every layer shares: kernel decorators, records, random numbers, errors and files."""

import { fuel, refuel } from './host';

/** Accounts for about that many turns of a loop. It may end the run. */
export function burn(amount: usize): void {
  if (spend(amount)) fuel = refuel();
}

/** As `burn`, but it only says whether the fuel has run out. */
export function spend(amount: usize): bool {
  fuel -= <i32>amount;
  return fuel <= 0;
}

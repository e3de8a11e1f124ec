/** A run's result on its way to one target of a trigger. */
export interface Delivery {
  /** Also the key by which a receiver tells a repeat. */
  delivery_id: string;
  run_id: string;
  trigger: string;
  /** Its kind and its place in `deliver`, such as `url 1`. The address may be a secret, and is not stored. */
  target: string;
  status: 'pending' | 'delivered' | 'failed';
  attempts: number;
  /** Of the last attempt. */
  error?: string;
}

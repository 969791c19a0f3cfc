package org.jbtl.btl;

/** The atomic operations on 32- and 64-bit words. Each fetches the word's earlier value. */
public enum AtomicOperation {
  /** Adds the operand. */
  FETCH_ADD,
  /** Stores the operand. */
  SWAP,
  /** Stores the operand if the word has the expected value. */
  COMPARE_AND_SWAP
}

/** A message-driven bean to copy. */
@NullMarked
package io.weft.examples.mdb;

import org.jspecify.annotations.NullMarked;

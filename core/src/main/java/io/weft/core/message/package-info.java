/** A message as bytes: how it is written, and how it is read in place. Uses the codec. */
@Internal
@NullMarked
package io.weft.core.message;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;

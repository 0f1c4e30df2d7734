/** Messages as the command line shows them and makes them. */
@Internal
@NullMarked
package io.weft.cli.message;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;

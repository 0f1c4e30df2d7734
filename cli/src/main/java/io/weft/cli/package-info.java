/** The {@code weft} command. May use any module. */
@Internal
@NullMarked
package io.weft.cli;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;

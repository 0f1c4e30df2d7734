/** Little-endian reading and writing of byte arrays. Uses nothing else of Weft. */
@Internal
@NullMarked
package io.weft.core.codec;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;

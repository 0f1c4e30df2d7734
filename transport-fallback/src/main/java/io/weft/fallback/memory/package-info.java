/** Links and ring views over memory that both ends can reach, mapped or not. May use core. */
@Internal
@NullMarked
package io.weft.fallback.memory;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;

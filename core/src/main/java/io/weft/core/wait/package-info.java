/** How threads wait: spin, yield, then sleep until a bell rings. Uses nothing else of Weft. */
@Internal
@NullMarked
package io.weft.core.wait;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;

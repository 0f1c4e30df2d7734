/** Short programs to copy. Of Weft they name only the connection factory. */
@NullMarked
package io.weft.examples;

import org.jspecify.annotations.NullMarked;

# Writes fftw3.f, the constants, and fftw3.f03, the constants and an interface to each function, from fftw3.h.

# The Fortran for a C parameter or result. `real` is C_DOUBLE or C_FLOAT.
function(fortran_type c_type prefix real result)
    set(array "dimension(*), intent(inout)")
    set(list "dimension(*), intent(in)")
    set(types
        "X##plan" "type(C_PTR), value"
        "int" "integer(C_INT), value"
        "unsigned" "integer(C_INT), value"
        "size_t" "integer(C_SIZE_T), value"
        "ptrdiff_t" "integer(C_INTPTR_T), value"
        "MPI_Comm" "integer(C_INT32_T), value"
        "double" "real(C_DOUBLE), value"
        "X##r2r_kind" "integer(C_FFTW_R2R_KIND), value"
        "void *" "type(C_PTR), value"
        "FILE *" "type(C_PTR), value"
        "double *" "real(C_DOUBLE), intent(out)"
        "ptrdiff_t *" "integer(C_INTPTR_T), intent(out)"
        "lengths" "integer(C_INTPTR_T), ${list}"
        "R *" "real(${real}), ${array}"
        "X##complex *" "complex(${real}_COMPLEX), ${array}"
        "int *" "integer(C_INT), ${list}"
        "char *" "character(C_CHAR), ${list}"
        "X##r2r_kind *" "integer(C_FFTW_R2R_KIND), ${list}"
        "X##iodim *" "type(${prefix}iodim), ${list}"
        "X##iodim64 *" "type(${prefix}iodim64), ${list}"
        "function" "type(C_FUNPTR), value")
    string(REPLACE "const ptrdiff_t *" "lengths" c_type "${c_type}")
    string(REGEX REPLACE "^ *(const )?(.*[^ ]) *$" "\\2" c_type "${c_type}")
    string(REGEX REPLACE ".*_func$" "function" c_type "${c_type}")
    list(FIND types "${c_type}" at)
    if(at EQUAL -1)
        message(FATAL_ERROR "fftw3.h has the type \"${c_type}\", which has no Fortran here")
    endif()
    math(EXPR at "${at} + 1")
    list(GET types ${at} type)
    set(${result} "${type}" PARENT_SCOPE)
endfunction()

function(fortran_interface declaration prefix real result)
    string(REGEX MATCH "^ *(.*)X##([a-z0-9_]+)\\((.*)\\)$" whole "${declaration}")
    set(returned "${CMAKE_MATCH_1}")
    set(name ${prefix}${CMAKE_MATCH_2})
    string(REGEX MATCHALL "[^,]+[ *][a-z0-9_]+" parameters "${CMAKE_MATCH_3}")
    set(names "")
    set(body "    import\n")
    foreach(parameter ${parameters})
        string(REGEX MATCH "^(.*[ *])([a-z0-9_]+)$" whole "${parameter}")
        list(APPEND names ${CMAKE_MATCH_2})
        fortran_type("${CMAKE_MATCH_1}" ${prefix} ${real} type)
        string(APPEND body "    ${type} :: ${CMAKE_MATCH_2}\n")
    endforeach()
    set(unit subroutine)
    if(NOT returned STREQUAL "void ")
        set(unit function)
        string(REGEX REPLACE ".*\\*" "void *" returned "${returned}")
        fortran_type("${returned}" ${prefix} ${real} type)
        string(REPLACE ", value" " :: ${name}\n" type "    ${type}")
        string(APPEND body "${type}")
    endif()
    list(JOIN names "," names)
    set(binding "C")
    if(declaration MATCHES "MPI_Comm")
        set(binding "C, &\n      name='${name}_f03'")
    endif()
    set(${result} "  ${unit} ${name}( &\n      ${names}) bind(${binding})\n${body}  end ${unit}\n" PARENT_SCOPE)
endfunction()

# Sets `constants` to pairs of a name and a value, and `declarations`.
function(read_header header)
    file(READ ${header} text)
    string(REGEX REPLACE " *\\\\\n *" " " text "${text}")
    string(REPLACE ";" "\n" text "${text}")
    string(REGEX MATCHALL "FFTW_[A-Z0-9_]+ (\\(|= )-?[0-9]+[U),\n]" constants "${text}")
    list(TRANSFORM constants REPLACE "^([A-Z0-9_]+)[ (=]+(-?[0-9]+).$" "\\1=\\2")
    string(REGEX MATCHALL "[A-Za-z#_]+ \\*?X##[a-z0-9_]+\\([^)]*\\)" declarations "${text}")
    set(constants "${constants}" PARENT_SCOPE)
    set(declarations "${declarations}" PARENT_SCOPE)
endfunction()

# Writes `heading`, and then what read_header() found.
function(write_modern_header path heading)
    list(TRANSFORM constants REPLACE ".+" "integer(C_INT), parameter :: \\0\n")
    list(TRANSFORM constants REPLACE "C_INT(.*_BLOCK=)" "C_INTPTR_T\\1")
    string(CONCAT text "${heading}" ${constants} "interface\n")
    set(prefixes fftw_ fftwf_)
    set(reals C_DOUBLE C_FLOAT)
    foreach(prefix real IN ZIP_LISTS prefixes reals)
        foreach(declaration ${declarations})
            fortran_interface("${declaration}" ${prefix} ${real} interface)
            string(APPEND text "${interface}")
        endforeach()
    endforeach()
    file(CONFIGURE OUTPUT ${path} CONTENT "${text}end interface\n")
endfunction()

function(write_fortran_headers header folder)
    read_header(${header})
    set(heading "integer, parameter :: C_FFTW_R2R_KIND = C_INT32_T\n")
    foreach(prefix fftw_ fftwf_)
        string(APPEND heading "type, bind(C) :: ${prefix}iodim\n  integer(C_INT) :: n, is, os\nend type\n"
               "type, bind(C) :: ${prefix}iodim64\n  integer(C_INTPTR_T) :: n, is, os\nend type\n")
    endforeach()
    write_modern_header(${folder}/fftw3.f03 "${heading}")
    list(TRANSFORM constants REPLACE "(.+)=.+" "      INTEGER \\1\n      PARAMETER (\\0)\n")
    string(CONCAT legacy ${constants})
    file(CONFIGURE OUTPUT ${folder}/fftw3.f CONTENT "${legacy}")
endfunction()

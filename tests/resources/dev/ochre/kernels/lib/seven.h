#pragma once
enum { SEVEN = 7 };

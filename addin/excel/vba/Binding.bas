Attribute VB_Name = "Binding"
' Makes a workbook's formulas call this copy of the add-in.
Option Explicit
Option Private Module

' Excel saves each call with the path of the add-in on the machine that saved it.
Public Sub Relink(ByVal book As Workbook)
    Dim sources As Variant, source As Variant
    sources = book.LinkSources(xlExcelLinks)
    If IsEmpty(sources) Then Exit Sub
    For Each source In sources
        If LCase$(source) Like "*[\/]costgrove.xlam" And LCase$(source) <> LCase$(ThisWorkbook.FullName) Then
            book.ChangeLink source, ThisWorkbook.FullName, xlLinkTypeExcelLinks
        End If
    Next
End Sub

' A formula written outside Excel may bind only once it is entered again. Returns how many were not.
Public Function Reenter(ByVal book As Workbook) As Long
    Dim sheet As Worksheet, cell As Variant
    For Each sheet In book.Worksheets
        For Each cell In CostgroveCells(sheet)
            If sheet.ProtectContents Then
                Reenter = Reenter + 1
            ElseIf Not Reentered(cell) Then
                Reenter = Reenter + 1
            End If
        Next
    Next
End Function

' Find spares a visit to each of a published workbook's many thousands of formulas.
Private Function CostgroveCells(ByVal sheet As Worksheet) As Collection
    Dim found As Collection, cell As Range, first As String
    Set found = New Collection
    Set cell = sheet.UsedRange.Find("COST_*(", LookIn:=xlFormulas, LookAt:=xlPart, MatchCase:=False)
    Do Until cell Is Nothing
        If cell.Address = first Then Exit Do
        If first = "" Then first = cell.Address
        If cell.HasFormula Then found.Add cell
        Set cell = sheet.UsedRange.FindNext(cell)
    Loop
    Set CostgroveCells = found
End Function

' Excel marks a function that it could not find with this prefix, which then keeps it from binding.
Private Function Unprefixed(ByVal formula As String) As String
    Unprefixed = Replace(formula, "_xludf.COST_", "COST_", 1, -1, vbTextCompare)
End Function

' The cell is an Object so that this compiles in an Excel that has no Formula2.
Private Function Reentered(ByVal cell As Object) As Boolean
    On Error GoTo Refused
    If cell.HasArray Then
        If cell.Address = cell.CurrentArray.Cells(1, 1).Address Then cell.CurrentArray.FormulaArray = Unprefixed(cell.FormulaArray)
    ElseIf CanSpill(cell) Then
        cell.Formula2 = Unprefixed(cell.Formula2)
    Else
        cell.Formula = Unprefixed(cell.Formula)
    End If
    Reentered = True
Refused:
End Function

Private Function CanSpill(ByVal cell As Object) As Boolean
    On Error Resume Next
    CanSpill = cell.Formula2 <> ""
End Function

Attribute VB_Name = "CostgroveRibbon"
' The ribbon's callbacks.
Option Explicit

Private Const Working As String = "Costgrove is working. The result opens when it is ready."

' Python names a job, and a private copy of the workbook if the button needs one.
' The job deletes the copy, then opens the result or shows the error.
Public Sub PressButton(control As IRibbonControl)
    Dim request As Variant, reply As Variant, job As String
    On Error GoTo Failed
    request = Array(control.ID, "", "", "", "", "", "")
    If control.Tag <> "nothing" Then
        If ActiveWorkbook Is Nothing Then Err.Raise 1000, , "Open a workbook, and enable editing, first."
        request(1) = ActiveWorkbook.Name
        request(2) = ActiveWorkbook.Path
    End If
    If control.Tag = "table" Then
        If Not ChoseTable(request) Then Exit Sub
    ElseIf control.Tag = "earlier" Then
        request(6) = Application.GetOpenFilename("Workbooks (*.xlsx;*.xlsm),*.xlsx;*.xlsm", 1, "Choose the earlier workbook")
        If VarType(request(6)) <> vbString Then Exit Sub
    End If
    Failure = ""
    If Not Ask("prepare", request, reply) Then Exit Sub
    job = reply(0)
    If reply(1) <> "" Then SaveCopy reply(1)
    StartJob job
    ShowCostgroveStatus Working
    Exit Sub
Failed:
    MsgBox Err.Description, vbExclamation, "Costgrove"
    If job <> "" Then Ask "discard", Array(job), reply
End Sub

' The job starts even if the server does not. Asking first shows a Python that would die unseen.
Public Sub CheckInstallation(control As IRibbonControl)
    Dim reply As Variant
    On Error GoTo Failed
    Failure = ""
    Ask "greet", Array(""), reply
    StartJob control.ID
    ShowCostgroveStatus Working
    Exit Sub
Failed:
    MsgBox Err.Description & ": Excel cannot start " & Setting("Python") & ". Install Costgrove again. " & _
        "If that does not help, send IT this message: a policy may stop Excel from starting programs.", vbExclamation, "Costgrove"
End Sub

Private Sub SaveCopy(ByVal copyPath As String)
    If ActiveWorkbook.Path = "" Or LCase$(ActiveWorkbook.Name) Like "*.xl*" Then
        ActiveWorkbook.SaveCopyAs copyPath
    Else
        ' A text file would be saved with its numbers rounded as shown, so its sheet goes in a new workbook.
        ActiveSheet.Copy
        ActiveWorkbook.SaveAs copyPath, xlOpenXMLWorkbook
        ActiveWorkbook.Close False
    End If
End Sub

Private Function ChoseTable(ByRef request As Variant) As Boolean
    Dim area As Range, target As String
    If TypeName(Selection) <> "Range" Then Err.Raise 1000, , "Select a cell in the table of past projects first."
    If Selection.Areas.Count > 1 Then Err.Raise 1000, , "Select one block of cells."
    Set area = Trimmed(Selection)
    If area.CountLarge = 1 Then
        If Not ActiveCell.ListObject Is Nothing Then
            Set area = ActiveCell.ListObject.Range
        ElseIf area.Worksheet.ProtectContents Then ' CurrentRegion fails there
            Err.Raise 1000, , "This sheet is protected, so select the whole table of past projects first."
        Else
            Set area = ActiveCell.CurrentRegion
        End If
    End If
    target = InputBox("Which column of " & area.Address(False, False) & " should be estimated? Type its header.", _
        "Costgrove", area.Worksheet.Cells(area.Row, ActiveCell.Column).Text)
    request(3) = area.Worksheet.Name
    request(4) = area.Address(False, False)
    request(5) = target
    ChoseTable = target <> ""
End Function

Public Sub ShowCostgroveStatus(ByVal message As String)
    On Error Resume Next ' only a courtesy
    Application.StatusBar = message
    Application.OnTime Now + TimeSerial(0, 0, 10), "ClearCostgroveStatus"
End Sub

Public Sub ClearCostgroveStatus()
    Application.StatusBar = False
End Sub

Public Sub RepairFormulas(control As IRibbonControl)
    On Error GoTo Failed
    Failure = ""
    If ActiveWorkbook Is Nothing Then Exit Sub
    Relink ActiveWorkbook
    If Reenter(ActiveWorkbook) > 0 Then Err.Raise 1000, , "Some formulas were left as they are. If a sheet is protected, unprotect it and try again."
    Exit Sub
Failed:
    MsgBox Err.Description, vbExclamation, "Costgrove"
End Sub

Public Sub ShowHelp(control As IRibbonControl)
    On Error GoTo Failed
    Workbooks.Open(Setting("Help"), ReadOnly:=True).Worksheets("Help").Activate
    Exit Sub
Failed:
    MsgBox "Cannot open the help. Install Costgrove again. " & Err.Description, vbExclamation, "Costgrove"
End Sub
